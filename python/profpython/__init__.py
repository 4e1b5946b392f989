"""The Python side of profpython. It imports under stock python too."""
