"""Counts magic squares plainly, to check races against a peer that gives no answer."""

import numba
import numpy as np

from grids import Grid


@numba.njit
def is_match(window: Grid, normal: bool) -> bool:
    order, total = len(window), window[0].sum()
    for line in range(order):
        if window[line].sum() != total or window[:, line].sum() != total:
            return False
    if np.diag(window).sum() != total or np.diag(window[::-1]).sum() != total:
        return False
    return not normal or bool((np.sort(window.flatten()) == np.arange(1, order * order + 1)).all())


@numba.njit(parallel=True)
def count(grid: Grid, order: int, normal: bool) -> int:
    found = 0
    for top in numba.prange(grid.shape[0] - order + 1):
        for left in range(grid.shape[1] - order + 1):
            difference = np.int64(0)
            for step in range(left, left + order):
                difference += np.int64(grid[top, step]) - np.int64(grid[top + 1, step])
            if difference == 0:
                found += is_match(grid[top : top + order, left : left + order], normal)
    return found
