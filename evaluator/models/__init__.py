"""The one model client, which serves the judges and the model targets."""
