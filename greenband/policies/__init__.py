"""Rules, torch modules and the policy file."""
