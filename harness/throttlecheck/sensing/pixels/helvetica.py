"""Helvetica's advances, which Arial and Liberation Sans share, for Latin, Greek and Cyrillic."""
# ruff: noqa: RUF001

import unicodedata

_USUAL = 556
_WIDE = 1000
_LETTERS_BY_THOUSANDTHS = {
    191: "'", 222: 'ijlι’', 260: '|', 278: ' !,./:;I[\\]ftΙ', 333: '()-`r¡“”', 334: '{}',
    355: '"', 365: 'г', 389: '*', 395: 'τ', 438: 'к', 441: 'ζ', 446: 'ε', 448: 'ξ', 458: 'зт',
    469: '^', 482: 'ς', 500: 'Jcksvxyzγκλνсух', 510: 'э', 521: 'чь', 525: 'χ', 531: 'в',
    542: 'Гпя', 547: 'υ', 551: 'Γ', 552: 'н', 557: 'δ', 559: 'и', 569: 'ρ', 573: 'бц', 575: 'β',
    576: 'μ', 578: 'α', 583: 'Кдл', 584: '+<=>~', 604: 'З', 611: 'FTZΖΤТß¿', 617: 'σ', 618: 'Σ',
    625: 'ъ', 635: 'У', 648: 'φ', 650: 'Ξ', 656: 'БЛЬ', 667: '&ABEKPSVXYΑΒΕΚΡΥΧАВЕРХЧ',
    668: 'ΔΛ', 669: 'ж', 677: 'Д', 688: 'м', 690: 'π', 713: 'ψ', 719: 'ИПЭы',
    722: 'CDHNRUwΗΝΠНСЯ', 740: 'Ц', 748: 'Ω', 750: 'ю', 760: 'Ф', 778: 'GOQΘΟО', 781: 'ω',
    792: 'Ъ', 798: 'Φ', 802: 'ш', 823: 'фщ', 833: 'MmΜМ', 835: 'Ψ', 885: 'Ы', 889: '%',
    917: 'Ш', 923: 'Ж', 938: 'Щ', 944: 'W', 1000: '…—', 1010: 'Ю', 1015: '@',
}  # fmt: skip
_ADVANCES = {
    letter: width for width, letters in _LETTERS_BY_THOUSANDTHS.items() for letter in letters
}


def _advance(letter: str) -> int:
    if unicodedata.east_asian_width(letter) in "WF":
        return _WIDE
    return _ADVANCES.get(unicodedata.normalize("NFD", letter)[0], _USUAL)


def width(text: str, font_size: float) -> float:
    return sum(map(_advance, text)) * font_size / 1000
