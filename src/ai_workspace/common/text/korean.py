"""Just enough Korean grammar to tell a word from the particle or ending attached to it."""

import re

_PARTICLES = """
에서는 에서도 에서의 에게는 에게서 으로는 으로서 으로써 으로의 이라고 이라는 까지는 부터는 입니다 인가요 이에요
에서 에게 한테 으로 로는 로서 부터 까지 보다 처럼 마다 이나 이랑 이란 라고 라는 에는 에도 와의 과의 만큼 이다 인가 예요
은 는 이 가 을 를 의 에 와 과 도 만 로 랑
"""
_ENDINGS = """
했습니다 합니다 됐습니다 됩니다 하기로 했는지 했는데 했나요 하나요 되나요 했어요 해주세요 하였다 되었다
하다 한다 했다 했어 했지 했나 했던 하는 하고 해서 하기 하면 해야 하자 해줘 된다 됐다 됐어 됐지 되는 한 할 된 됨 함
"""
PARTICLES = frozenset(_PARTICLES.split())
_SUFFIX = "|".join((_PARTICLES + _ENDINGS).split())
_WITH_SUFFIX = re.compile(f"(.{{2,}}?)들?(?:{_SUFFIX})")
# After one syllable most particles are as likely the end of a noun (회의, 결과, 휴가), so only the safe ones count.
_SHORT_WITH_PARTICLE = re.compile("(.)(?:은|는|을|를|에|에서|에게|에는|으로|까지|부터)")


def without_suffix(word: str) -> str:
    """견적서를 gives 견적서, 검토했다 gives 검토, and 집에 gives 집."""
    found = _SHORT_WITH_PARTICLE.fullmatch(word) or _WITH_SUFFIX.fullmatch(word)
    return found[1] if found else word
