package io.tailrace.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

/** The one call made to Glue. The SDK's client for it would add 9 MB to every function. */
public final class GlueApi {
  private static final Pattern ERROR = Pattern.compile("\\b[A-Z]\\w{1,60}Exception\\b");

  private final SignedApi api;

  GlueApi(SignedApi api) {
    this.api = api;
  }

  /** A version of a schema, or nothing if Glue has none with this id. */
  public Optional<RegisteredSchema> getSchemaVersion(String id) throws IOException {
    byte[] question = JsonValues.writeBytes(new Fields().add("SchemaVersionId", id));
    SdkHttpRequest request =
        api.request(SdkHttpMethod.POST, "/")
            .putHeader("X-Amz-Target", "AWSGlue.GetSchemaVersion")
            .putHeader("Content-Type", "application/x-amz-json-1.1")
            .putHeader("Content-Length", Integer.toString(question.length))
            .build();
    SignedApi.Answer answer = api.send(request, ContentStreamProvider.fromByteArray(question));
    if (answer.status() == HttpStatusCode.OK) {
      if (JsonValues.parse(answer.body()) instanceof Fields version
          && version.has("SchemaDefinition")) {
        return Optional.of(
            new RegisteredSchema(
                version.text("DataFormat"), version.text("SchemaDefinition"), List.of()));
      }
      throw new IOException("its answer holds no schema");
    }
    Matcher named = ERROR.matcher(new String(answer.body(), UTF_8));
    String error = named.find() ? named.group() : "";
    if (error.equals("EntityNotFoundException") || error.equals("InvalidInputException")) {
      return Optional.empty();
    }
    throw new IOException("it answered %d %s".formatted(answer.status(), error).strip());
  }
}
