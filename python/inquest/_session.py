"""A process's part in a run: either it joined a recorder, or it started one."""

from __future__ import annotations

import os

from ._connection import Connection
from ._ending import Ending, end_messages
from ._identity import Identity
from ._messages import Message
from ._recorder import Recorder
from ._sender import Sender

SOCKET_VARIABLE = "INQUEST_RUN_SOCKET"
ID_VARIABLE = "INQUEST_RUN_ID"


class Session:
    """In a run that another process records, and will end."""

    def __init__(self, connection: Connection, identity: Identity) -> None:
        self.sender = Sender(connection, identity)

    def flush(self) -> None:
        self.sender.flush()

    def finish(self, error: BaseException | None) -> None:
        self.sender.close([])

    def finish_at_exit(self) -> None:
        self.finish(None)

    def leave_to_parent(self) -> None:
        """In a forked child, where the sender's thread does not exist."""
        self.sender.connection.close()


class OwnSession(Session):
    """With a recorder of its own, which child processes find as they would that of `inquest run`."""

    def __init__(self, identity: Identity) -> None:
        self._recorder = Recorder(identity)
        try:
            self._recorder.wait_until_listening()
            connection = connect(self._recorder.socket_name)
            super().__init__(connection, identity)
        except BaseException:
            self._recorder.stop()
            raise
        self._ending = Ending()
        self._inherited = {variable: os.environ.get(variable) for variable in (SOCKET_VARIABLE, ID_VARIABLE)}
        os.environ.update({SOCKET_VARIABLE: self._recorder.socket_name, ID_VARIABLE: str(connection.run_id)})

    def flush(self) -> None:
        for message in self._ending.new_traceback():
            self.sender.put(message)
        super().flush()

    def finish(self, error: BaseException | None) -> None:
        self._end(end_messages(error))

    def finish_at_exit(self) -> None:
        self._end(self._ending.at_exit())

    def leave_to_parent(self) -> None:
        super().leave_to_parent()
        self._ending.close()
        self._recorder.release()

    def _end(self, messages: list[Message]) -> None:
        for variable, value in self._inherited.items():
            if value is None:
                os.environ.pop(variable, None)
            else:
                os.environ[variable] = value
        self._ending.close()
        self.sender.close(messages)
        self._recorder.stop()


def connect(name: str) -> Connection:
    connection = Connection(name)
    try:
        connection.open()
    except BaseException:
        connection.close()
        raise
    return connection
