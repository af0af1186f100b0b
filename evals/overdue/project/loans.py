from dataclasses import dataclass
from datetime import date


@dataclass
class Loan:
    title: str
    due: date
    returned: bool = False


def out(loans):
    return [loan.title for loan in loans if not loan.returned]
