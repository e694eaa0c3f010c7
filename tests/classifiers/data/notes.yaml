# Invented and model-labelled. None of it is in the classifier's background.
# Each project or interest has notes that bear on it: short posts, then one in the manner of a paper's abstract.
projects:
  django:
  - "ORM trick: when one row of a queryset touches a foreign key, prefetch it for all its siblings. The N+1 queries vanish with no select_related calls."
  - CSRF tokens can go if the middleware checks the Sec-Fetch-Site and Origin headers instead. Every current browser sends them, and forms need no hidden field.
  - Compiling templates to Python functions rather than walking a node tree made template rendering 4x faster in our web framework.
  - Rotate the session key at login and sign session cookies with a list of secret keys, so old sessions survive a key change.
  - "Safe schema migrations for web applications. Object-relational mappers generate migrations that lock large tables. We analyse model changes and rewrite each migration into steps that keep the database available, on PostgreSQL and MySQL."
  rich:
  - "Terminal width of emoji is wrong if you sum wcwidth per code point. Measure grapheme clusters: a ZWJ sequence takes two cells."
  - Wrap each redraw in the synchronized output escape sequence (mode 2026) and live progress bars stop flickering in the terminal.
  - When downgrading truecolor to the 256-colour ANSI palette, pick the nearest colour in OKLab rather than RGB. Greys stay grey.
  - Cache each cell's minimum and maximum width before laying out table columns; rendering a 10,000-row console table went from 9 s to 1 s.
  - "Optimal pretty printing. We present a layout algorithm for nested data structures that picks line breaks and indentation to fit a given console width in linear time, and compare it with greedy printers."
  sphinx:
  - Incremental documentation builds get much faster if a changed toctree only invalidates the pages whose navigation really changed.
  - "Generate API docs by parsing the source statically instead of importing modules: autodoc then needs no mocks and has no side effects."
  - Split the static site's search index into shards by word prefix so that the browser loads 50 kB instead of the whole searchindex.js.
  - A link checker for docs should try HEAD, fall back to GET, and verify that the anchor exists in the HTML page.
  - "Resolving cross-references between documentation sets. We describe an inventory format that lets reStructuredText and Markdown documents refer to objects in other projects, and measure broken references in HTML and LaTeX output."
  httpx:
  - Strip the Authorization header when an HTTP redirect goes to another origin. Several clients leaked credentials this way.
  - An HTTP client should cap the decoded size of gzip and brotli responses; a 10 kB body can expand to 10 GB.
  - "Connection pool race: the server closes a keep-alive connection just as the client reuses it. Retry idempotent requests once on a fresh connection."
  - Per-read timeouts do not bound a request, because a slow server can drip one byte at a time. Add a total deadline for the response.
  - "HTTP/3 for client libraries. We add QUIC transport to an asynchronous HTTP client, with Alt-Svc discovery and fallback to HTTP/2, and measure request latency through proxies and on lossy links."
  jinja2:
  - Context-aware autoescaping picks HTML, attribute, URL or JS escaping from where the variable sits in the template.
  - "Sandbox escape in template engines: str.format reached through an attribute filter gets at __globals__. Check format methods at attribute access."
  - Folding constant expressions and inlining macros at template compile time made rendering 35% faster.
  - Key the template bytecode cache on a hash of the source, not mtime, and cold starts skip the lexer and parser.
  - "Detecting server-side template injection. We analyse the syntax trees of templates to find undefined variables and unsafe filters before rendering, and evaluate on three template engines."
  cronsim:
  - Cron jobs set for 02:30 are skipped or run twice when daylight saving changes. Debian cron runs fixed-time jobs once, right after the jump.
  - In a cron expression, day-of-month and day-of-week are ORed unless one of them starts with a star. Most parsers get this wrong.
  - Store each cron field as a bitmask and the next matching minute is one count-trailing-zeros away.
  - Jenkins' H syntax hashes the job name into the cron schedule, so that jobs do not all fire at minute 0.
  - "Explaining schedules. Users misread crontab expressions. We translate them to plain English descriptions with the next run times, and halve the errors in a study."
  pathspec:
  - A negated gitignore pattern cannot re-include a file if its parent directory is excluded. Many matchers miss this.
  - Compile all the glob patterns into one automaton and match each path once; 500 ignore rules then cost the same as 5.
  - Prune ignored directories during the tree walk instead of filtering the paths afterwards. node_modules is never opened.
  - Translating wildcards such as a*a*a*b to a regex backtracks exponentially. Glob matching can be linear by restarting only at the last star.
  - "Differential testing of ignore-file matchers. We generate patterns and file paths, compare twelve libraries with git's wildmatch, and classify disagreements over double asterisks and trailing slashes."
  filelock:
  - fcntl locks are released when the process closes any descriptor of the file. Open file description locks (F_OFD_SETLK) fix that.
  - "Deleting a lock file on release is a race: another process may hold the unlinked inode. After flock, stat the path and compare inodes."
  - Write the PID and host name into a soft lock file so a stale lock from a crashed process can be broken safely.
  - Polling for a file lock starves waiters. Back off with jitter, or block in flock on a thread with a timeout.
  - "Advisory locking on network file systems. We test flock and lock-file protocols for mutual exclusion between processes over NFS and SMB, and propose leases with heartbeats that survive client failure."
  jwt:
  - "Algorithm confusion: a token signed with HS256 using the RSA public key as the secret passes if the verifier trusts the alg header."
  - Refetch the JWKS when a token has an unknown kid, but rate-limit it, or anyone can make you hammer the key endpoint.
  - Validate the aud and iss claims by exact match, and allow 30 s of leeway on exp for clock skew.
  - Ed25519 signatures verify JSON Web Tokens with 32-byte keys, and need no random nonce as ECDSA does.
  - "Post-quantum signatures for web tokens. We add ML-DSA to JSON Web Signature and JSON Web Key, and measure token size and verification time against RSA and elliptic curves."
  celery:
  - With late acks and a Redis broker, a task that outlasts the visibility timeout is delivered to a second worker. Renew it with a heartbeat.
  - Set prefetch to 1 for long tasks, or one worker hoards messages from the queue while the others sit idle.
  - Retry failed tasks with exponential backoff and full jitter, and send poison messages to a dead-letter queue.
  - Run two periodic task schedulers with a lease for failover, so that beat is no single point of failure and never fires twice.
  - "Autoscaling worker pools for distributed task queues. We size the pool from queue length and task run time, and reduce waiting time by 40% on workflows of chained and grouped tasks."
interests:
  faster incremental indexing:
  - Keep a content hash per file and reindex only those that changed. Our index update went from 40 s to 300 ms.
  - Write new documents to small immutable segments and merge them in the background, so the inverted index updates without a rebuild.
  - "Salsa-style early cutoff: if a re-parsed file gives the same symbols, skip everything downstream. The code indexer now updates in milliseconds."
  - "In-place updates for vector indexes. Rebuilding an index is costly. We insert and delete incrementally by rebalancing only nearby partitions, and keep recall with 1% of the compute."
  retrieval quality for RAG:
  - Fusing BM25 and dense vectors by reciprocal rank raised recall@10 from 0.71 to 0.83 in our RAG pipeline.
  - Prepend the document title and a short summary to each chunk before embedding it. Failed retrievals fell by a third.
  - Rerank the top 50 retrieved passages with a cross-encoder before handing five to the LLM; answers got measurably more accurate.
  - "Hypothetical document embeddings. A language model drafts an answer to the query, and its embedding retrieves real passages. This improves zero-shot dense retrieval for question answering."
  reducing memory use:
  - Adding __slots__ to our node class and interning strings cut resident memory from 2.1 GB to 800 MB.
  - glibc malloc keeps an arena per thread and fragments. MALLOC_ARENA_MAX=2 or jemalloc halved our RSS.
  - Stream the file through a generator instead of loading it whole; peak memory stays flat at 40 MB.
  - "Compact object headers. We shrink the header of each heap object from 96 to 64 bits and reduce the memory footprint of typical programs by 15%."
  supply chain security:
  - Pin GitHub Actions by commit hash. A hijacked tag pushed credential-stealing code into 23,000 repositories.
  - "Dependency confusion: an attacker publishes your internal package name on the public registry with a higher version, and the installer takes it."
  - Sign releases with Sigstore and publish SLSA provenance, so users can verify which build produced an artifact.
  - "Detecting malicious packages. We analyse install scripts in open-source registries for typosquatting and data theft, and report 300 supply chain attacks."
  on-device speech recognition:
  - Whisper tiny quantised to int8 transcribes in real time on a phone CPU with 75 MB of RAM.
  - Put a voice activity detector before the ASR model. It skips silence, saves battery and stops hallucinated transcripts.
  - A streaming transducer with 320 ms chunks gives partial transcripts offline at 6% word error rate.
  - "Small conformers for mobile speech recognition. We distil and prune an acoustic model to 10M parameters and run it on edge hardware with little loss of accuracy."
