"""Tells from its name whether the whole content of a file is secret."""

import re

# .env.local, ~/.ssh/id_rsa, config/secrets.yaml, server.pem
_SECRET_FILE = re.compile(
    r"(?:^|[/\\])(?:\.env(?:[._-][^/\\]*)?|\.dev\.vars(?:\.\w+)?|[._]netrc|\.secrets?|\.vault-token|\.git-credentials"
    r"|\.(?:envrc|npmrc|pypirc|pgpass|htpasswd|s3cfg|boto|my\.cnf)|id_(?:rsa|dsa|ecdsa|ed25519)(?:_[\w-]*)?"
    r"|credentials|\.?(?:credentials|secrets?)\.(?:ya?ml|json|toml|ini|properties|txt)|kubeconfig|\.kube[/\\]config"
    r"|\.docker[/\\]config\.json|(?:service[-_]account|client_secret)[^/\\]{0,200}\.json)$"
    r"|\.(?:env|pem|key|p8|ppk|tfvars|tfvars\.json)$",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(r"\.env[._-](?:\w+\.)?(?:example|sample|template|dist)$", re.IGNORECASE)  # .env.example


def is_secret_file(path: str) -> bool:
    return bool(_SECRET_FILE.search(path)) and not _TEMPLATE.search(path)
