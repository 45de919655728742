import pytest

from houdi_common.limits.host import MASK
from houdi_runner.masking import mask

SECRET = "Zx9-hunter22"
HOLDING_ONE = [
    "DB_PASSWORD={}",
    "export API_KEY='{}'",
    "/etc/app/.env:3:SECRET_KEY_BASE={}",
    "12:  password: {}  # la de siempre",
    '  "apiKey": "{}",',
    '+    "POSTGRES_PASSWORD={}",',
    "Environment=PORT=80 SMTP_PASS={} DEBUG=1",
    "define( 'DB_PASSWORD', '{}' );",
    "'secret' => '{}',",
    "postgres://app:{}@db:5432/app",
    "> Authorization: Bearer {}",
    "root 12 0.0 mysqld --password {} --port 1",
    "root 12 0.0 mysqldump -u app -p{} tienda",
    "/etc/redis/redis.conf:9:requirepass {}",
    "$CFG->dbpass = '{}';",
    "0 3 * * * curl -fsS -u admin:{} http://localhost/cron",
    "sshpass -p {} ssh web1",
    "- name: DB_PASSWORD\n  value: {}",
    "PrivateKey = {}",
    "<password>{}</password>",
    "CONTRASEÑA={}\r",
]
HOLDING_NONE = """PasswordAuthentication no
sshd[9]: Failed password for root from 192.0.2.1
/etc/passwd:root:x:0:0:root:/root:/bin/bash
passwd:         files systemd
ana ALL=(ALL) NOPASSWD: ALL
    proxy_pass http://127.0.0.1:8000;
    ssl_certificate_key /etc/ssl/private/a.key;
sudo: ana : PWD=/home/ana ; USER=root
Access denied for user 'app' (using password: YES)
password   requisite
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=
"fields": ["password", "email"]
bypass=1 max_tokens=400
"""


@pytest.mark.parametrize("line", HOLDING_ONE)
def test_only_the_secret_goes(line):
    assert mask(f"antes\n{line.format(SECRET)}\ndespués") == f"antes\n{line.format(MASK)}\ndespués"


def test_what_a_diagnosis_needs_stays():
    assert mask(HOLDING_NONE) == HOLDING_NONE


def test_a_value_with_spaces_goes_whole():
    assert mask("password = caballo correcto grapa\n") == f"password = {MASK}\n"


@pytest.mark.parametrize("key", ["AKIA" + "A" * 16, "sk-ant-" + "a1" * 20, "ghp_" + "b" * 36, "$6$salt$" + "c" * 40])
def test_a_key_is_known_by_its_shape(key):
    assert mask(f"usa {key} aquí") == f"usa {MASK} aquí"


@pytest.mark.parametrize("prefix", ["", "key.pem:7:"])
@pytest.mark.parametrize("whole", [True, False])
def test_a_private_key_goes_line_by_line_even_if_cut_short(prefix, whole):
    label = "OPENSSH PRIVATE" + " KEY"
    lines = [f"-----BEGIN {label}-----", "Qk" * 32, "Zm" * 12 + "==", f"-----END {label}-----"][: 4 if whole else 2]
    masked = mask("".join(f"{prefix}{line}\n" for line in lines))
    assert masked.splitlines() == [prefix + (line if "-----" in line else MASK) for line in lines]
