"""One connection to the broker. It sends no faster than the broker acknowledges, so nothing piles up."""

import time
from collections import deque
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from veinlock.door.events import Kind
from veinlock.errors import VeinlockError
from veinlock.links import credentials
from veinlock.links.link import Link, News
from veinlock.links.mqtt import messages
from veinlock.links.mqtt.connect import address, connect, new_client
from veinlock.links.pace import Pace
from veinlock.service.controls import DoorStatus
from veinlock.vault.records import Event

POLL_SECONDS = 0.1
STALE_SECONDS = 120  # Home Assistant acts on an event as if it were happening now, so older ones are dropped
PATIENCE_SECONDS = 30  # for the broker to acknowledge anything
FLOOD_COMMANDS = 20  # within FLOOD_SECONDS; the connection is then dropped, and the backlog with it
FLOOD_SECONDS = 10

_LEAVE_THE_WILL = ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message")


def serve(link: Link) -> None:
    config = link.controls.config.mqtt
    client = new_client(config, link.secret(credentials.MQTT_LOGIN))
    connection = Connection(link, client)
    try:
        connect(client, config)
        connection.run()
    finally:
        client.disconnect(_LEAVE_THE_WILL)
        if open_socket := client.socket():
            open_socket.close()


class Connection:
    def __init__(self, link: Link, client: Client) -> None:
        self._link, self._client = link, client
        self._config = link.controls.config.mqtt
        self._began = self._waiting_since = time.monotonic()
        self._retained: dict[str, str] = {}
        self._unacknowledged: set[int] = set()
        self._in_flight: News | None = None
        self._commands: deque[float] = deque(maxlen=FLOOD_COMMANDS)  # when each came
        self._fault: str | None = None
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_message = self._on_message

    def run(self) -> None:
        pace = Pace()
        try:
            while not self._link.interrupted.is_set():
                self._step()
                pace.keep()
        finally:
            if self._in_flight and self._unacknowledged:
                self._link.news.appendleft(self._in_flight)

    def _step(self) -> None:
        lost = self._client.loop(POLL_SECONDS) != MQTTErrorCode.MQTT_ERR_SUCCESS
        if self._fault or lost:
            raise VeinlockError(self._fault or "the broker hung up; check that it runs and speaks MQTT 5")
        if self._client.is_connected() and not self._unacknowledged:
            self._send_news()
        elif time.monotonic() - self._waiting_since > PATIENCE_SECONDS:
            raise VeinlockError(
                f"the broker did not answer for {PATIENCE_SECONDS} s; check it and the network"
            )

    def _send_news(self) -> None:
        """Send the next event, after the states that it left; with none, send the present states."""
        self._in_flight = None
        while self._link.news and not self._unacknowledged:
            news = self._link.news.popleft()
            if news.age > STALE_SECONDS:
                continue
            if news.heard > self._began:
                self._send_states(news.status)
            if news.event.kind in messages.EVENT_TYPES:
                self._in_flight = news
                self._send_event(news.event)
        if not self._unacknowledged:
            self._send_states(self._link.controls.status)

    def _send_states(self, status: DoorStatus) -> None:
        self._retain(messages.states(self._config, status))

    def _send_event(self, event: Event) -> None:
        payload = messages.event_payload(event, self._link.host.snapshot.people)
        self._publish(messages.topic(self._config, "event"), payload, retain=False)

    def _retain(self, payloads: dict[str, str]) -> None:
        for topic, payload in payloads.items():
            if self._retained.get(topic) != payload:
                self._retained[topic] = payload
                self._publish(topic, payload, retain=True)

    def _publish(self, topic: str, payload: str, retain: bool) -> None:
        if not self._unacknowledged:
            self._waiting_since = time.monotonic()
        self._unacknowledged.add(self._client.publish(topic, payload, qos=1, retain=retain).mid)

    def _on_connect(self, client: Client, _: Any, flags: Any, reason: ReasonCode, properties: Any) -> None:
        if reason.is_failure:
            self._fault = (
                f"the broker refused the door ({reason}); check the login with 'veinlock links mqtt USER'"
            )
            return
        commands = SubscribeOptions(
            retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
        )
        client.subscribe(messages.topic(self._config, "set"), options=commands)
        self._retain(messages.discovery(self._link.controls.config))
        self._send_states(self._link.controls.status)
        self._retain({messages.topic(self._config, "availability"): "online"})

    def _on_publish(self, client: Client, _: Any, mid: int, reason: ReasonCode, properties: Any) -> None:
        self._unacknowledged.discard(mid)
        if reason.is_failure:
            self._fault = f"the broker refused a message ({reason}); allow this login the door's topics"
        elif not self._unacknowledged:
            self._link.report(True, "connected to {} port {}".format(*address(self._config)))

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        now, controls = time.monotonic(), self._link.controls
        self._commands.append(now)
        if len(self._commands) == FLOOD_COMMANDS and now - self._commands[0] < FLOOD_SECONDS:
            self._fault = "commands are flooding in; find what publishes them, and stop it"
        if self._fault or message.retain or message.payload != b"UNLOCK":
            return
        if message.topic != messages.topic(self._config, "set"):
            return
        if self._config.remote_unlock:
            controls.unlock(by="mqtt")
        else:  # kept out of the vault's log, which anyone on the broker could otherwise fill
            self._send_event(Event(Kind.REFUSAL, *controls.now(), reason="remote_unlock_off", by="mqtt"))
