name: reliable-queues
domain: distributed systems
version: "1"
description: Short notes on techniques for job queues, retries and schedulers that lose nothing.
metadata:
  about: Written for Graftwork by a language model. They are summaries, not the words of any paper.
nodes:
  - id: fencing-tokens
    type: article
    title: Fencing tokens for leases
    content: >-
      A worker can pause for longer than its lease, then wake and write as if it still held the lock while another worker
      has taken over. A fencing token is a number that grows each time the lease is granted. The holder sends it with every
      write, and the store rejects a token lower than the highest it has seen. Renewing the lease by heartbeat makes the
      race rarer; only the check at the write closes it.
  - id: full-jitter
    type: article
    title: Exponential backoff with full jitter
    content: >-
      Jobs that fail together and wait the same delay retry together, and knock the service down again. With full jitter
      each retry waits a random time between zero and the exponential backoff limit, which spreads the attempts out. Cap the
      limit, and never retry sooner than a Retry-After header asks.
  - id: circuit-breaker
    type: article
    title: A circuit breaker for each host
    content: >-
      When a host is down, every request to it waits for its timeout and its retries, and holds a worker meanwhile. A
      circuit breaker counts consecutive failures per host and, past a limit, fails further fetches at once. After a pause
      it lets one trial request through, and closes again if that succeeds. Count timeouts and server errors only: a 404 says
      nothing about the host's health.
  - id: retry-budget
    type: article
    title: Retry budgets
    content: >-
      Three attempts at each of three layers turn one failing request into 27. A retry budget allows retries only up to a
      share of recent requests, say a tenth, usually kept as a token bucket. Isolated transient errors are still retried,
      but an outage no longer multiplies the load on a service that is trying to recover.
  - id: transactional-outbox
    type: article
    title: The transactional outbox
    content: >-
      A process that commits to its database and then publishes to a message broker can crash in between, and the job is
      never delivered. The outbox pattern writes the message as a row in the same transaction, and a relay publishes the rows
      that are not yet marked as sent. The relay may publish one twice, so consumers must be idempotent.
  - id: idempotency-keys
    type: article
    title: Idempotency keys for submitted jobs
    content: >-
      A client whose request times out cannot know whether its job was queued, so it submits it again. With an idempotency
      key chosen by the client, the server stores the key with the job in one transaction, and answers a repeat with the
      first job's id. Keep a hash of the arguments too, and refuse a known key that arrives with different ones.
  - id: dead-letters
    type: article
    title: Quarantine for poison jobs
    content: >-
      A job that crashes its worker is delivered again and crashes the next, for ever. Count an attempt when the job is
      claimed, not when it fails, because a killed process records nothing. Past a limit, move the job to a dead letter queue
      with its arguments and last error, from where an operator can retry it.
  - id: fair-queueing
    type: article
    title: Fair queueing by deficit round robin
    content: >-
      In a first-in, first-out job queue, one caller who submits ten thousand jobs makes all others wait. Deficit round robin
      keeps a queue for each tenant, gives each an equal credit per round, and lets a worker claim a job only when that credit
      covers its cost. Small tenants then see short waits, while a large one still gets all the idle capacity.
  - id: adaptive-polling
    type: article
    title: Adaptive polling intervals
    content: >-
      A scheduler that polls every feed at a fixed interval wastes most requests on sources that seldom change. Lengthen a
      watch's interval by a factor each time it brings nothing new and shorten it when it does, between a floor and a ceiling.
      Offset each schedule by a hash of its id, so that watches with the same interval do not all fire in the same minute.
  - id: deterministic-simulation
    type: article
    title: Deterministic simulation testing
    content: >-
      Races between lease expiry, retries and crashes seldom show in tests that use real time. Deterministic simulation runs
      the workers in one thread, with a fake clock and a seeded random source that decides the order of events and injects
      faults. A failing seed then replays exactly. It works only if all time, randomness and I/O pass through interfaces that
      the test can replace.
edges:
  - {source: retry-budget, target: full-jitter, type: COMBINES_WITH}
  - {source: circuit-breaker, target: retry-budget, type: ALTERNATIVE_TO}
  - {source: transactional-outbox, target: idempotency-keys, type: COMBINES_WITH}
