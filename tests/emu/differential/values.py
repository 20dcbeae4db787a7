"""Random contents for registers and memory, rich in the values at which arithmetic changes its behaviour."""

import struct

_FLOATS = {2: ("e", 10), 4: ("f", 23), 8: ("d", 52)}  # struct's code, and the bits of the fraction
_CHUNKS_OF_A_KIND = 400


def _integer(rng, size):
    bits = 8 * size
    power = 1 << rng.choice((0, 7, 8, 15, 16, 31, 32, bits - 1, bits - 1, bits, rng.randrange(bits)))
    near_power = rng.choice((1, -1)) * power + rng.choice((-1, 0, 0, 1))
    return rng.choice((0, -1, near_power, near_power, near_power, rng.randint(-70, 70), rng.getrandbits(bits)))


def _float(rng, size):
    code, fraction_bits = _FLOATS[size]
    sign = 1 << 8 * size - 1
    top = (sign - 1) >> fraction_bits
    bias = top // 2
    if rng.random() < 0.25:
        return int.from_bytes(struct.pack("<" + code, rng.randint(-20, 20) / rng.choice((1, 2, 4))), "little")
    integer_limit = min(bias + rng.choice((15, 16, 30, 31, 32, 62, 63, 64, fraction_bits)), top - 1)
    narrower_limit = bias + rng.choice((-150, -149, -127, -126, 127, 128, -25, -15, 15, 16))
    exponents = (0, 0, 1, top - 1, top, top, integer_limit, narrower_limit % top, rng.randrange(top))
    exponent = rng.choice(exponents) if rng.random() < 0.6 else bias + rng.randint(-4, 4)
    fraction = rng.choice((0, 0, 1, -1, 1 << fraction_bits - 1, *[rng.getrandbits(fraction_bits)] * 3))
    return rng.choice((0, sign)) | exponent << fraction_bits | fraction % (1 << fraction_bits)


class Values:
    """Makes doublewords ahead of time, in pools that each hold elements of one kind and size."""

    def __init__(self, rng):
        def pool(element, size):
            return [
                sum(element(rng, size) % (1 << 8 * size) << 8 * offset for offset in range(0, 8, size))
                for _ in range(_CHUNKS_OF_A_KIND)
            ]

        self._integers = [pool(_integer, size) for size in (1, 2, 4, 8)]
        self._integers.append([_integer(rng, 4) % (1 << 64) for _ in range(_CHUNKS_OF_A_KIND)])
        self._floats = [pool(_float, size) for size in (2, 4, 8)]
        singles = [struct.unpack("<f", struct.pack("<I", bits >> 32)) for bits in self._floats[1]]
        self._floats.append([struct.unpack("<Q", struct.pack("<d", *single))[0] for single in singles])
        self._noise = [rng.getrandbits(64) for _ in range(_CHUNKS_OF_A_KIND)]

    def doublewords(self, rng, count, floating):
        """Mostly of one kind. Sometimes there are few different ones, so that operands are often equal."""
        pools = [
            *self._integers,
            self._noise,
            self._noise,
            *self._floats[1:3] * (8 * floating),
            *self._floats * floating,
        ]
        pool = rng.choice(pools)
        if rng.random() < 0.2:
            pool = pool + rng.choice(pools)
        if rng.random() < 0.2:
            pool = rng.sample(pool, 3)
        return rng.choices(pool, k=count)
