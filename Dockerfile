FROM python:3.13-slim

RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY graftwork /source/graftwork
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[fleet,llm]' && rm -rf /source

# The two folders exist in the image so that their volumes belong to the user.
RUN useradd --create-home --uid 1000 graftwork
USER graftwork
WORKDIR /home/graftwork
RUN mkdir -p .cache/graftwork .config/graftwork

CMD ["graftwork", "worker"]
