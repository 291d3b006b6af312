"""Amounts with a word for their size: 4,350만, 1억 2천만 and 43.5 million."""

import re
from decimal import Decimal

_SMALL = {"": 1, "십": 10, "백": 100, "천": 1000}
_LARGE = {"": 1, "만": 10**4, "억": 10**8, "조": 10**12, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_NUMBER = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.[0-9]{1,4})?"
_MONEY = "원|달러|엔|위안|유로"
# Not 3만큼 or 2천안: what follows is a currency, a counter or a particle. Without a currency, 3조 is an article.
_FOLLOWER = f"(?=[^가-힣]|$|{_MONEY}|정도|짜리|까지|으로|[명개건회부주톤대장자여은이을에의과도])"
_UNIT = rf"(?:[십백천]?[만억]|[십백천]?조(?= ?(?:{_MONEY})| ?[0-9천백,]{{1,7}}억)|[십백천])"
_PIECE = f"{_NUMBER} ?{_UNIT}"
_KOREAN = rf"{_PIECE}(?: ?{_PIECE}){{0,7}}(?: ?{_NUMBER}(?= ?원))?{_FOLLOWER}"
PATTERN = rf"(?=[0-9][0-9,.]{{0,20}} ?[십백천만억조tmbTMB])(?:{_KOREAN}|{_NUMBER} (?i:thousand|million|billion)\b)"

_PIECES = re.compile(rf"({_NUMBER}) ?([십백천]?)([만억조]|thousand|million|billion|)")
_SIZED = re.compile(r"[0-9].*(?:[십백천만억조]| (?i:thousand|million|billion)$)")


def is_sized(token: str) -> bool:
    return bool(_SIZED.match(token))


def values(token: str) -> tuple[str, ...]:
    """In plain digits. There are several where the sizes do not fall, as in 5만 3만."""
    found = []
    total = group = Decimal(0)
    last_small = last_large = 1
    for number, small_name, large_name in _PIECES.findall(token.lower()):
        small, large = _SMALL[small_name], _LARGE[large_name]
        value = Decimal(number.replace(",", "")) * small
        if (group and value >= last_small) or (total and (group + value) * large >= last_large):
            found.append(total + group)
            total = group = Decimal(0)
        group, last_small = group + value, small
        if large_name:
            total, group, last_large = total + group * large, Decimal(0), large
    # People say 1억 2천 for 1억 2천만.
    is_clipped = total and last_large == _LARGE["억"] and last_small >= _SMALL["백"]
    found.append(total + group * (_LARGE["만"] if is_clipped else 1))
    return tuple(f"{each.normalize():f}" for each in found)


def parts(token: str) -> list[str]:
    """The numbers and the words as they stand, by which it is found too."""
    return re.findall(rf"{_NUMBER}|[^\W\d]+", token)
