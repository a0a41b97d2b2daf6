"""What a run made, in the formats of other tools. Each writer takes the product and a file, and returns a note."""
