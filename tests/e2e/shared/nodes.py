"""Several servers on the same stores."""

from harness import eventually

LIVE_KEYS = "headcount:*:live:*"


class Deployment:
    """An empty PostgreSQL database, a Redis, and the `nodes` that have been started on them."""

    def __init__(self, serve, postgres, redis):
        self.postgres = postgres
        self.redis = redis
        self.db = postgres.new_database()
        self.nodes = []
        self._serve = serve
        self._site_numbers = {}

    def start(self, number, *flags, db=None, redis=None):
        """Starts so many more nodes, all at once. `db` and `redis` are other ways there, for those alone."""
        urls = {"db": db or self.db, "redis": redis or self.redis.url}
        nodes = [self._serve(*flags, **urls, start=False).launch() for _ in range(number)]
        self.nodes += nodes
        return [node.await_ready() for node in nodes]

    def new_site(self, settings):
        """Creates a site, and returns it as seen through each node."""
        site = self.nodes[0].new_site(settings)
        ((number,),) = self.sql("SELECT site FROM headcount.sites WHERE site_id = :'id'", id=site.id)
        self._site_numbers[site.id] = number
        return [site.on(node) for node in self.nodes]

    def live_keys(self, site):
        """{suffix: key} of what Redis holds of the live state of a site that new_site() made."""
        tag = f":live:{{{self._site_numbers[site.id]}}}:"
        return {key.partition(tag)[2]: key for key in self.redis.keys(f"headcount:*{tag}*")}

    def leader(self):
        """Waits until just one of the running nodes leads."""

        def only():
            leaders = [node for node in self.nodes if node.running and leads(node)]
            assert len(leaders) == 1
            return leaders[0]

        return eventually(only)

    def follower(self):
        leader = self.leader()
        return next(node for node in self.nodes if node.running and node is not leader)

    def sql(self, statements, **values):
        return self.postgres.sql(statements, self.db, **values)


def leads(node):
    reply = node.request("GET", "/v1/node")
    assert reply.status == 200, reply.body
    return reply.body["leader"]
