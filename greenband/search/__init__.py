"""Searches, as ask/tell."""
