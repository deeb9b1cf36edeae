"""Measurements of Rowmill, and the stand-ins that they share with the tests."""
