"""A PyTorch DataLoader with two workers. Usage: data_loader.py START_METHOD"""

import sys

from _truth import burn
from torch.utils.data import DataLoader, Dataset


class Numbers(Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, index):
        burn(0.15)
        return index


if __name__ == "__main__":
    loader = DataLoader(Numbers(), batch_size=2, num_workers=2, multiprocessing_context=sys.argv[1])
    print(sum(int(batch.sum()) for batch in loader))
