"""The profpython kernel, and its `%%profpython` magic."""
