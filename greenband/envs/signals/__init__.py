"""Signal control: every traffic light is an agent that asks for a stage."""
