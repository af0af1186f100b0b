import subprocess
import sys
import unittest
from pathlib import Path


def longest(text):
    return subprocess.run([sys.executable, "wordy.py", "longest"], input=text, capture_output=True, text=True)


class LongestTest(unittest.TestCase):
    def test_the_first_of_the_longest_words(self):
        self.assertEqual(longest("An apple, a lemon!!! And a fig.").stdout, "apple\n")

    def test_no_words_have_no_answer(self):
        done = longest("...")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertTrue(done.stderr and "Traceback" not in done.stderr)

    def test_the_readme_lists_it(self):
        self.assertIn("`longest`", Path("README.md").read_text())
