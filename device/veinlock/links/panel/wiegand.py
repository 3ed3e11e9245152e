"""Card numbers in the form that panels read them."""


def encode(card: int, bits: int) -> bytes | None:
    """Even parity of the first half, the number, odd parity of the second half. None if it does not fit."""
    width = bits - 2
    if card >> width:
        return None
    first, second = divmod(card, 1 << width // 2)
    word = (first.bit_count() % 2) << (bits - 1) | card << 1 | (second.bit_count() + 1) % 2
    return (word << -bits % 8).to_bytes((bits + 7) // 8)
