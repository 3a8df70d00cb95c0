"""What a venue checks in a PDF file, as Poppler reads it."""

import math
import re
import subprocess


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def fonts_of(path):
    return output("pdffonts", path)


def text_sizes(path):
    """In points. The zoom keeps their thirds."""
    page = output("pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", path)
    return [int(size) / 3 for size in re.findall(r'<fontspec [^>]*size="(\d+)"', page)]


def line_widths(path):
    """In points, of every stroke."""
    widths = []
    drawing = output("pdftocairo", "-svg", path, "-")
    for stroke in re.findall(r"<path [^>]*stroke-width[^>]*>", drawing):
        matrix = re.search(r"matrix\(([^,]+),([^,]+),", stroke)
        a, b = map(float, matrix.groups()) if matrix else (1, 0)
        widths.append(float(re.search(r'stroke-width[=:]"?([\d.]+)', stroke)[1]) * math.hypot(a, b))
    return widths
