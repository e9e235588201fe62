"""Small servers that act as brokers which cannot be installed, as far as a source meets them."""

import base64
import contextlib
import socket
import socketserver
import struct
import threading


class StandIn:
    """Listens on `port` within a `with`, and gives each connection to converse()."""

    def __init__(self):
        stand_in, self._connections = self, []

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                stand_in._connections.append(self.connection)
                with contextlib.suppress(OSError, IndexError, struct.error):
                    stand_in.converse(self.rfile, self.connection)

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_address[1]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self.hang_up()
        self._server.server_close()

    def hang_up(self):
        for connection in self._connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _mqtt_packet(first, body):
    length, left = b"", len(body)
    while left > 127:
        length, left = length + bytes([left % 128 + 128]), left // 128
    return bytes([first]) + length + bytes([left]) + body


def _read_mqtt(stream):
    kind, length, shift = stream.read(1)[0] >> 4, 0, 0
    while (byte := stream.read(1)[0]) > 127:
        length, shift = length + ((byte - 128) << shift), shift + 7
    return kind, stream.read(length + (byte << shift))


class SimpleMqtt(StandIn):
    """By default like The Things Stack: it hangs up on MQTT 5, keeps no session, grants the QoS that is asked
    for, sends at QoS 0, and refuses a shared subscription.

    `to_mqtt_5` are the bytes that answer a CONNECT of MQTT 5. `to_shared` is its answer to a shared
    subscription. `versions` has the protocol level of each CONNECT so far.
    """

    def __init__(self, to_mqtt_5=b"", to_shared=0x80, password=b""):
        super().__init__()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.versions, self.subscriber = [], None
        self._to_mqtt_5, self._to_shared, self._password = to_mqtt_5, to_shared, password

    def publish(self, topic, payload):
        self.subscriber.sendall(_mqtt_packet(0x30, struct.pack(">H", len(topic)) + topic.encode() + payload))

    def converse(self, stream, connection):
        _, connect = _read_mqtt(stream)
        self.versions.append(connect[6])
        if connect[6] == 5:
            return connection.sendall(self._to_mqtt_5)
        if not connect.endswith(self._password):
            return connection.sendall(b"\x20\x02\x00\x05")
        connection.sendall(b"\x20\x02\x00\x00")
        while True:
            match _read_mqtt(stream):
                case 8, body:
                    self.subscriber = connection
                    granted = self._to_shared if b"$share/" in body else body[-1]
                    connection.sendall(_mqtt_packet(0x90, body[:2] + bytes([granted])))
                case 12, _:
                    connection.sendall(b"\xd0\x00")
                case _:
                    return None


class KafkaSignIn(StandIn):
    """The sign-in of a Kafka 4 that accepts nobody. `nonces_agreed` says of each try by SCRAM whether the
    client gave the nonce back unchanged."""

    API_VERSIONS, HANDSHAKE, AUTHENTICATE = 18, 17, 36

    def __init__(self):
        super().__init__()
        self.nonces_agreed = []

    def converse(self, stream, connection):
        mechanism = nonce = b""
        while True:
            request = stream.read(struct.unpack(">i", stream.read(4))[0])
            api, number, client_id = struct.unpack(">hxxih", request[:10])
            body = request[10 + client_id:]
            if api == self.API_VERSIONS:
                # In the form of version 3.
                apis = [(self.API_VERSIONS, 0, 3), (self.HANDSHAKE, 0, 1), (self.AUTHENTICATE, 0, 0)]
                reply = b"\0\0\4" + b"".join(struct.pack(">hhhx", *each) for each in apis) + bytes(5)
            elif api == self.HANDSHAKE:
                mechanism = body[2:]
                reply = struct.pack(">hi", 0, 1) + body
            elif mechanism.startswith(b"SCRAM") and not nonce:
                nonce = body.partition(b",r=")[2] + b"brokerspart"
                challenge = b"r=%s,s=%s,i=4096" % (nonce, base64.b64encode(b"salt"))
                reply = struct.pack(">hhi", 0, -1, len(challenge)) + challenge
            else:
                if nonce:
                    self.nonces_agreed.append(b",r=%s,p=" % nonce in body)
                text = b"Authentication failed due to invalid credentials with SASL mechanism " + mechanism
                reply = struct.pack(">hh", 58, len(text)) + text + bytes(4)
            connection.sendall(struct.pack(">ii", len(reply) + 4, number) + reply)
