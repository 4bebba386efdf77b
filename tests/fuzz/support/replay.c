/* replay.c - gives a fuzz target the files that are named, where libFuzzer is not linked. */
#include "tests/fuzz/support/fuzz.h"

#include <err.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static uint8_t input[1 << 20];
    for (int i = 1; i < argc; i++) {
        printf("# %s\n", argv[i]);
        fflush(stdout);
        FILE *file = fopen(argv[i], "r");
        if (!file)
            err(1, "cannot read %s", argv[i]);
        const size_t size = fread(input, 1, sizeof(input), file);
        fclose(file);
        LLVMFuzzerTestOneInput(input, size);
        printf("ok %d\n", i);
    }
    return 0;
}
