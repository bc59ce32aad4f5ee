#pragma once

/// Compiles a function twice, and the loader picks by the processor. NEON is part of every arm64, and a sanitizer has
/// not started when the loader picks.
#if defined(__x86_64__) && !defined(__clang__)
#define INQUEST_VECTORIZED __attribute__((target_clones("default", "avx2")))
#else
#define INQUEST_VECTORIZED
#endif
