# An image that holds only the program: docker build -f Containerfile -t culprit .
FROM debian:12 AS build
COPY . /culprit
RUN /culprit/scripts/run --version && strip /culprit/build/culprit && mkdir -p /image/tmp && chmod 1777 /image/tmp \
  && cp /culprit/build/culprit /culprit/LICENSE /image && /culprit/scripts/licences /culprit/build > /image/THIRD-PARTY.txt

FROM scratch
COPY --from=build /image /
ENTRYPOINT ["/culprit"]
