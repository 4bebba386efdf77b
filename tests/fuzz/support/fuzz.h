/* fuzz.h - a fuzz target defines fuzz_one(), which libFuzzer or replay.c calls with each input. */
#ifndef FUZZ_H
#define FUZZ_H

#include "config.h"

#include "common/base.h"

#include <stdint.h>
#include <stdlib.h>

/* text has size bytes and then a NUL, and may be changed. */
void fuzz_one(char *text, size_t size);

/* What must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
