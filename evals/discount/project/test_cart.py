import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_lines_add_up(self):
        self.assertEqual(total([(250, 2), (100, 1)]), 600)
