"""A door in front of the mock Kafka broker, with what the mock lacks: TLS, SASL and version negotiation."""

import base64
import contextlib
import hashlib
import hmac
import socket
import ssl
import struct
import subprocess
import threading

API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE = 18, 17, 36
GROUP_VERSIONS = {11: 5, 13: 1, 14: 3}
"""The mock offers newer JoinGroup, LeaveGroup and SyncGroup requests than it can read."""
UNSUPPORTED_VERSION, SASL_FAILED = 35, 58
MECHANISMS = [b"PLAIN", b"SCRAM-SHA-256", b"SCRAM-SHA-512", b"OAUTHBEARER"]


def make_certificate(folder, name):
    """A self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    subject = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command.split(), *subject, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    return certificate, key


class Gateway:
    """Passes on one request at a time, as a broker serves them."""

    def __init__(self, cluster, *, certificate=None, client_certificate=None, password=None):
        for api_key, version in GROUP_VERSIONS.items():
            cluster.limit_version(api_key, version)
        host, port = cluster.servers.split(":")
        self._broker = host, int(port)
        self._password = password and password.encode()
        self._tls = None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(*certificate)
        if client_certificate:
            self._tls.load_verify_locations(client_certificate)
            self._tls.verify_mode = ssl.CERT_REQUIRED
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.corrupt = b"\0nothing"
        """Bytes that arrive in upper case, as if the network had damaged them."""
        self._open = threading.Event()
        self._open.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def url(self, topic, query=""):
        return f"kafka://127.0.0.1:{self.port}/{topic}?{query}"

    def freeze(self):
        """Keep the connections open and let nothing through."""
        self._open.clear()

    def thaw(self):
        self._open.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        with contextlib.suppress(OSError, EOFError), contextlib.ExitStack() as stack:
            stack.enter_context(client).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                client = stack.enter_context(self._tls.wrap_socket(client, server_side=True))
            broker = stack.enter_context(socket.create_connection(self._broker))
            login = _Login(self._password)
            while True:
                request = _receive(client)
                self._open.wait()
                _send(client, self._answer(request, broker, login))

    def _answer(self, request, broker, login):
        key, version, correlation, name_length = struct.unpack_from(">hh4sh", request)
        body = request[10 + max(name_length, 0) :]
        if key == API_VERSIONS and version > 2:
            return correlation + struct.pack(">hihhh", UNSUPPORTED_VERSION, 1, API_VERSIONS, 0, 2)
        if key == SASL_HANDSHAKE:
            login.mechanism = body[2:]
            names = b"".join(struct.pack(">h", len(name)) + name for name in MECHANISMS)
            return correlation + struct.pack(">hi", 0, len(MECHANISMS)) + names
        if key == SASL_AUTHENTICATE:
            reply = login.step(body[4:])
            code, reply = (SASL_FAILED, b"") if reply is None else (0, reply)
            return correlation + struct.pack(">hhi", code, -1, len(reply)) + reply + bytes(8 * version)
        if key != API_VERSIONS and not login.is_done:
            raise EOFError
        _send(broker, request)
        answer = _receive(broker)
        if key == API_VERSIONS:
            (count,) = struct.unpack_from(">i", answer, 6)
            sasl = struct.pack(">i6h", count + 2, SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 1)
            return answer[:6] + sasl + answer[10:]
        answer = answer.replace(self.corrupt, self.corrupt.upper())
        host = self._broker[0].encode()
        return answer.replace(host + self._broker[1].to_bytes(4), host + self.port.to_bytes(4))


class _Login:
    """The server's side of RFC 4616 (PLAIN), RFC 5802 (SCRAM) and RFC 7628 (OAUTHBEARER)."""

    def __init__(self, password):
        self._password = password
        self._exchange = None
        self.mechanism = None
        self.is_done = password is None

    def step(self, message):
        if self.mechanism.startswith(b"SCRAM"):
            return self._scram(message, "sha" + self.mechanism[-3:].decode())
        ending = b"\0%s" if self.mechanism == b"PLAIN" else b"auth=Bearer %s\1\1"
        self.is_done = message.endswith(ending % self._password)
        return b"" if self.is_done else None

    def _scram(self, message, digest):
        if self._exchange is None:
            challenge = b"r=%sserver,s=%s,i=4096" % (message.partition(b",r=")[2], base64.b64encode(b"salt"))
            self._exchange = message.removeprefix(b"n,,") + b"," + challenge
            return challenge
        final, _, proof = message.partition(b",p=")
        signed = self._exchange + b"," + final
        salted = hashlib.pbkdf2_hmac(digest, self._password, b"salt", 4096)
        client_key = hmac.digest(salted, b"Client Key", digest)
        signature = hmac.digest(hashlib.new(digest, client_key).digest(), signed, digest)
        self.is_done = base64.b64decode(proof) == bytes(map(int.__xor__, client_key, signature))
        verifier = hmac.digest(hmac.digest(salted, b"Server Key", digest), signed, digest)
        return b"v=" + base64.b64encode(verifier) if self.is_done else None


def _receive(connection):
    size = int.from_bytes(_exactly(connection, 4))
    if size > 1 << 25:
        raise EOFError
    return _exactly(connection, size)


def _exactly(connection, size):
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise EOFError
        data += more
    return data


def _send(connection, message):
    connection.sendall(len(message).to_bytes(4) + message)
