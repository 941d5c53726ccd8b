import pytest

from aux_chat.channel.ledger import CAPACITY, Ledger

pytestmark = pytest.mark.anyio


async def test_only_the_latest_results_are_held_here_and_in_the_backup():
    backup = {}

    def back_up(key, value):
        backup[key] = value

    def giving(result):
        async def run():
            return result

        return run

    ledger = Ledger({}, back_up)
    for index in range(CAPACITY + 1):
        await ledger.once(str(index), giving("first"))
    held = {key: value for key, value in backup.items() if value is not None}
    assert len(held) == CAPACITY
    assert await Ledger(held, back_up).once("1", giving("again")) == "first"
    assert await ledger.once("1", giving("again")) == "first"
    assert await ledger.once("0", giving("again")) == "again"
