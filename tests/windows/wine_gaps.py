"""The sitecustomize of the Pythons under Wine, which lacks CopyFile2. shutil does without it."""

import _winapi

vars(_winapi).pop("CopyFile2", None)
