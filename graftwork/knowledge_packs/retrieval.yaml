name: retrieval
domain: information retrieval
version: "1"
description: Short notes on techniques for keyword, vector and hybrid search.
metadata:
  about: Written for Graftwork by a language model. They are summaries, not the words of any paper.
nodes:
  - id: reciprocal-rank-fusion
    type: article
    title: Reciprocal rank fusion
    content: >-
      Reciprocal rank fusion merges the result lists of keyword search and vector search by position alone: a document
      scores the sum of 1 / (k + rank) over the lists, with k usually 60. Because it ignores raw scores, BM25 and cosine
      need no normalisation, and one outlier cannot squash the rest of a list. It also throws away the size of the gaps
      between hits, so a weighted sum of normalised scores often wins once there are labelled queries to tune it on.
  - id: maximal-marginal-relevance
    type: article
    title: Maximal marginal relevance for search results
    content: >-
      A ranking by relevance alone fills the top search results with near copies of one passage. Maximal marginal
      relevance picks hits one at a time, each time taking the one with the best relevance to the query minus a penalty
      for its cosine similarity to the hits already chosen. It reuses the stored vectors, so it needs no further model
      call. Keep the penalty small for questions that have a single right answer.
  - id: pseudo-relevance-feedback
    type: article
    title: Query expansion by pseudo-relevance feedback
    content: >-
      Short keyword queries miss documents that use other words. Pseudo-relevance feedback, of which RM3 is the usual
      form, treats the first few BM25 hits as relevant, adds their most characteristic terms to the query at a lower
      weight, and searches again. It tends to raise recall on average, at the price of a second full-text query. When
      the first hits are wrong it drifts off topic, so the original terms should keep at least half of the weight.
  - id: binary-quantization
    type: article
    title: Binary quantization with rescoring
    content: >-
      Keeping only the sign bit of each dimension makes a float32 embedding 32 times smaller, and turns nearest
      neighbour search into a Hamming distance scan by XOR and popcount. The order is only approximate, so fetch several
      times more candidates than are wanted and rescore them with the full vectors. Recall depends on the model, and
      suffers when the dimensions are few or not centred on zero.
  - id: hnsw
    type: article
    title: HNSW graphs for approximate nearest neighbours
    content: >-
      A scan over all vectors takes time in proportion to their number. An HNSW index links each vector to near
      neighbours in a stack of ever sparser graphs and searches greedily from the top, so a query visits only a small
      part of the collection. The parameter efSearch trades latency for recall. The index costs memory and build time,
      handles deletes poorly, and loses recall under a narrow filter, where an exact scan is the better plan.
  - id: matryoshka
    type: article
    title: Matryoshka embeddings
    content: >-
      A Matryoshka embedding model is trained so that each leading slice of its vector is a usable embedding by itself.
      An embedder can then store and scan only the first 128 or 256 dimensions, normalised again, and keep the whole
      vector for reranking a shortlist. Cutting the vectors of a model that was not trained this way loses more quality.
  - id: late-chunking
    type: article
    title: Late chunking of long documents
    content: >-
      Splitting a document into passages before embedding cuts each passage off from what its pronouns and abbreviations
      refer to. Late chunking runs the embedding model over the whole text first, then mean-pools the token states within
      each passage, so every passage vector carries its context. It needs no training, but it does need a model with a
      long input window and mean pooling.
  - id: minhash
    type: article
    title: MinHash for near-duplicate documents
    content: >-
      A content hash finds exact copies only: the same article with another footer gets another fingerprint. MinHash
      reduces the set of a text's word shingles to a short signature, in which the share of equal positions estimates the
      Jaccard similarity of two texts. Hashing bands of the signature into buckets finds near-duplicate documents without
      comparing every pair, and before any of them is embedded.
  - id: personalized-pagerank
    type: article
    title: Personalized PageRank for multi-hop search
    content: >-
      The second passage of a multi-hop question often shares no words with the query. Personalized PageRank starts a
      random walk from the graph nodes that match the query, and ranks documents by how often the walk reaches them, so
      evidence two or three links away can surface. Weight each seed by its rarity, or hub concepts will swamp the result.
  - id: spelling
    type: article
    title: Correcting query typos by symmetric deletion
    content: >-
      A misspelt word matches nothing in a full-text index. The symmetric delete method, known from SymSpell, stores each
      vocabulary word under every string made by deleting one or two of its letters, and looks up the same deletions of
      the query term. A few hash lookups then give the candidates to check by edit distance. Correct only terms that have
      no hits, so that rare names and identifiers are left alone.
edges:
  - {source: binary-quantization, target: hnsw, type: ALTERNATIVE_TO}
  - {source: matryoshka, target: binary-quantization, type: COMBINES_WITH}
  - {source: minhash, target: maximal-marginal-relevance, type: COMBINES_WITH}
