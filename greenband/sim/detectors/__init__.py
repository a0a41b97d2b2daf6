"""What roadside sensors see around each light, for both engines."""
