#pragma once

// Plain loops on the host's vector instructions. Their source file must be listed in ascsim_vectorise().
// No operation is fused or reordered, so the bits do not depend on the host.
namespace ascsim::numerics {

// The size of the vectors of the target that Highway has chosen.
int vector_bytes();

[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(const auto& loops) { return loops(); }

auto with_widest_vectors(const auto& loops) {
  if (vector_bytes() >= 32) return with_avx2(loops);
  return loops();
}

}  // namespace ascsim::numerics
