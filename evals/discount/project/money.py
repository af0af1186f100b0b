"""Money is whole cents. The shop's accounts round a share half up, and so must we."""


def share(cents, parts, whole):
    return (2 * cents * parts + whole) // (2 * whole)
