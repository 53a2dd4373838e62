"""The two steps by which a pipeline's job gets a token for a service connection's identity."""

import secrets
from urllib.parse import parse_qsl

from fakes.server import LoopbackServer, Reply

CONNECTION = "5b0c9a52-7c3e-4f6d-9a41-0d2f6b1e8c77"
TENANT, CLIENT = "1f6e2d3c-0000-4000-8000-00000000000a", "1f6e2d3c-0000-4000-8000-00000000000b"


class FakeEntra(LoopbackServer):
    """Trades `job_token`, which the forge does not accept, for the forge's own token."""

    def __init__(self, forge):
        super().__init__()
        self.job_token, self.proof = secrets.token_hex(20), secrets.token_hex(20)
        self.replies = []  # These are given first.
        self._token = forge.token

    @property
    def env(self):
        return {
            "SYSTEM_OIDCREQUESTURI": f"{self.url}/jobs/1/oidctoken",
            "AZURE_AUTHORITY_HOST": self.url,
        }

    def respond(self, request):
        if self.replies and (reply := self.replies.pop(0)):
            return reply
        if request.path == "/jobs/1/oidctoken":
            asked = (request.headers["Authorization"], request.query)
            query = {"api-version": "7.1", "serviceConnectionId": CONNECTION}
            if asked == (f"Bearer {self.job_token}", query):
                return Reply(200, {"oidcToken": self.proof})
            return Reply(404, {"message": "No service connection found with this identifier."})
        form = {
            "grant_type": "client_credentials",
            "client_id": CLIENT,
            "scope": "499b84ac-1321-427f-aa17-267ca6975798/.default",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.proof,
        }
        asked = (request.path, dict(parse_qsl(request.body.decode())))
        if asked == (f"/{TENANT}/oauth2/v2.0/token", form):
            return Reply(200, {"token_type": "Bearer", "access_token": self._token})
        return Reply(400, {"error_description": "AADSTS700213: No matching federated identity."})
