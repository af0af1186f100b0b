from dataclasses import dataclass
from datetime import date

import clock


@dataclass
class Loan:
    title: str
    due: date
    returned: bool = False


def out(loans):
    return [loan.title for loan in loans if not loan.returned]


def overdue(loans):
    today = clock.today()
    return out(sorted((loan for loan in loans if loan.due < today), key=lambda loan: loan.due))
