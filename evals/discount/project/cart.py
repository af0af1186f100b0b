def total(lines):
    """`lines` are pairs of a price and a count."""
    return sum(price * count for price, count in lines)
