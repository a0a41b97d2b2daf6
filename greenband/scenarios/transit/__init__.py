"""Cities for bus network design: reading them, generating them, and the limits on their routes."""
