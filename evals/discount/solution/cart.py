from money import share


def total(lines, percent_off=0):
    """`lines` are pairs of a price and a count."""
    if not 0 <= percent_off <= 100:
        raise ValueError("a discount is between 0 and 100 percent")
    cents = sum(price * count for price, count in lines)
    return cents - share(cents, percent_off, 100)
