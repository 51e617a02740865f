# From the repository's root: docker build -f deploy/Dockerfile -t pnr .
FROM python:3.13-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/pnr \
    && /opt/pnr/bin/pip install --no-cache-dir --constraint requirements.lock '.[meaning]'
# The default model is in the image, since a container may have no network and no disk to write.
RUN HF_HOME=/opt/pnr/models /opt/pnr/bin/pnr model fetch

FROM python:3.13-slim
# The embedded back end keeps its file under this home folder.
RUN useradd --uid 10001 --create-home --home-dir /var/lib/pnr pnr
COPY --from=build /opt/pnr /opt/pnr
ENV PATH=/opt/pnr/bin:$PATH PYTHONUNBUFFERED=1 HF_HOME=/opt/pnr/models
USER 10001
WORKDIR /var/lib/pnr
EXPOSE 8400 9400
ENTRYPOINT ["pnr"]
CMD ["--help"]
