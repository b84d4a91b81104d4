// The usual way to find the largest magic square: exact prefix sums, then every order from the top.
// It reads a square .npy of bytes with a 128-byte header, and checks nothing.
// usage: prefix FILE SIDE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(table, row, column) table[(size_t)(row) * (side + 2) + (column)]

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file || fseek(file, 128, SEEK_SET)) return fputs("usage: prefix FILE SIDE\n", stderr), 2;
    int side = atoi(argv[2]);
    size_t size = (size_t)(side + 2) * (side + 2);
    int32_t *across = calloc(size, 4), *down = calloc(size, 4), *falling = calloc(size, 4), *rising = calloc(size, 4);
    for (int i = 1; i <= side; i++)
        for (int j = 1; j <= side; j++) {
            int cell = getc_unlocked(file);
            AT(across, i, j) = AT(across, i, j - 1) + cell;
            AT(down, i, j) = AT(down, i - 1, j) + cell;
            AT(falling, i, j) = AT(falling, i - 1, j - 1) + cell;
            AT(rising, i, j) = AT(rising, i - 1, j + 1) + cell;
        }

    for (int order = side; order > 0; order--) {
        int found = 0;
#pragma omp parallel for reduction(| : found)
        for (int i = 0; i <= side - order; i++)
            for (int j = 0; j <= side - order && !found; j++) {
                int32_t sum = AT(falling, i + order, j + order) - AT(falling, i, j);
                if (AT(rising, i + order, j + 1) - AT(rising, i, j + order + 1) != sum) continue;
                int k = 1;
                while (k <= order && AT(across, i + k, j + order) - AT(across, i + k, j) == sum &&
                       AT(down, i + order, j + k) - AT(down, i, j + k) == sum)
                    k++;
                found = k > order;
            }
        if (found) return printf("%d\n", order), 0;
    }
}
