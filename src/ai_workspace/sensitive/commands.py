"""Passwords on command lines, where an option or a position gives them away."""

import re
from collections.abc import Callable

from ai_workspace.sensitive.rule import CREDENTIAL, Rule, pattern_rule
from ai_workspace.sensitive.values import is_given, is_literal, is_made_up_password

ARGUMENT = r"""["']?(?P<value>[!#-&(-_a-~]{3,200}+)"""
_SAME_COMMAND = r"(?:[^\n|;]|\\\n){0,160}?"
_ACCOUNT = r"""["']?[\w.@\\/-]{1,80}+"""
_NAME = re.compile(r"[a-z]+(?:[-_][a-z]+)+")


def _is_no_name(value: str) -> bool:
    return is_literal(value) and not _NAME.fullmatch(value) and not value.startswith("-")


def _after(programs: str, lead: str, accept: Callable[[str], bool] = _is_no_name) -> Rule:
    """What follows `lead` in a command of one of these programs."""
    names = tuple(programs.split(", "))
    program = rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, names))})[a-z_]{{0,8}}+(?:\.exe)?(?= )"
    return pattern_rule(CREDENTIAL, names, f"{program}{_SAME_COMMAND} {lead}{ARGUMENT}", accept)


RULES: tuple[Rule, ...] = (
    _after("curl, lftp", r"""(?:-u ?|--user[ =])["']?[\w.@-]{1,80}+[:,]""", is_given),
    _after("mysql, mariadb", r"-p(?!\d{1,5}:)"),
    _after("7z, unrar, rar a", r"-h?p", is_made_up_password),
    _after("redis-cli, valkey-cli", "-a ", is_given),
    _after("docker login, podman login, az login, oc login, registry login", "-p ", is_given),
    _after("mongosh, mongodump, mongorestore, mongoexport, mongoimport, cqlsh", "-p ", is_made_up_password),
    _after("ldapsearch, ldapadd, ldapmodify, ldapdelete, ldapwhoami, ldappasswd", "-w "),
    _after("sqlcmd, bcp, ipmitool, mosquitto, unzip, zip", "-P "),
    _after("snmpwalk, snmpget, snmpset, snmpbulk", "-[cAX] ", is_made_up_password),
    _after("keytool, jarsigner", "-(?:src|dest)?(?:store|key)pass "),
    _after("smbclient, rpcclient", rf"(?:-U ?|--user=){_ACCOUNT}%"),
    _after("net use", rf"/user:{_ACCOUNT} ", is_made_up_password),
    _after("htpasswd", rf"-[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}} \S{{1,200}}+ {_ACCOUNT} ", is_made_up_password),
    _after("ssh-keygen", "-[NP] ", is_made_up_password),
    _after("ConvertTo-SecureString", """(?=["'])"""),
    pattern_rule(CREDENTIAL, ("sshpass ",), rf"sshpass -p ?{ARGUMENT}", is_given),
    pattern_rule(
        CREDENTIAL,
        (" -u ", " -U ", " --user"),
        rf" (?:-[uU]|--user(?:name)?)[ =][\w.@-]{{1,60}}+ -[pPw] (?![\d.]+:){ARGUMENT}",
        is_made_up_password,
    ),
    # Oracle's account/password@service.
    pattern_rule(
        CREDENTIAL,
        ("sqlplus ", "expdp ", "impdp ", "sqlldr ", "rman target ", "oracle:thin:"),
        r"(?:[a-z]{4,7}(?: target| -[sSlL])? (?:userid=)?|oracle:thin:)"
        r"""[\w#$]{1,60}+/["']?(?P<value>[!#-&(-?A-~]{3,100}+)""",
        _is_no_name,
    ),
    pattern_rule(
        CREDENTIAL,
        ("echo ",),
        r"""echo ["']?(?:[\w.-]{1,40}+:)?(?P<value>[!#-&(-{]{3,100}+)["']? ?\| ?"""
        r"(?:sudo -S|(?:sudo )?(?:chpasswd|passwd --stdin)|[^\n|]{0,80}?--password-stdin)",
        _is_no_name,
    ),
)
