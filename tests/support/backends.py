"""The two backends, behind the same few methods."""

import secrets

from houdi.chats import clock as timers
from houdi_cli.dev import lambdas
from houdi_cli.dev.emulator import create_stack
from houdi_common import aws, local
from houdi_common.local.database import Database
from houdi_common.settings import Settings
from houdi_functions.consumers import CONSUMERS


class OnSqlite:
    name = "sqlite"

    def __init__(self, home):
        self.variables = {}
        self.database = Database(home)

    def ports(self, clock):
        return local.ports_on(self.database, clock)

    def deliver(self, services, queue, lease):
        CONSUMERS[queue](services, lease)

    def tick(self, services):
        timers.sweep(services)

    def close(self):
        self.database.close()


class OnMoto:
    """A stack of its own, made from the template. Events reach the Lambda handlers in Lambda's shapes."""

    name = "moto"
    deliver = staticmethod(lambdas.deliver)
    tick = staticmethod(lambdas.tick)

    def __init__(self, account, clients):
        self.clients = clients
        self.stack = f"houdi-{secrets.token_hex(4)}"
        self.variables = {**account, **create_stack(clients, self.stack, account["AWS_ENDPOINT_URL"])}

    def ports(self, clock):
        return aws.ports_on(self.clients, Settings(self.variables), clock)

    def close(self):
        self.clients.dynamodb.delete_table(TableName=self.stack)
