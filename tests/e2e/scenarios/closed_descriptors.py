"""The program closes every descriptor and reuses the numbers. Its files stay its own."""

import os

from _truth import hot_spot

os.closerange(3, 1 << 16)
files = [os.open(f"file{n}", os.O_RDWR | os.O_CREAT | os.O_TRUNC) for n in range(40)]
hot_spot()
print(files[0], sum(os.fstat(file).st_size for file in files))
