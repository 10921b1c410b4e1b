package io.tailrace.aws.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.aws.Secrets;
import io.tailrace.aws.SettingFiles;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.model.InvalidValue;
import io.tailrace.sql.connect.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Gets documents from the registry's server with its login, or from a folder laid out like it. */
final class RegistryClient {
  private static final int CONNECT_MILLIS = 3_000;
  private static final int READ_MILLIS = 10_000;
  private static final int MOST_BYTES = 8 << 20;
  private static final String FOLDER = "file:";

  /** A body, and the type of schema that Apicurio names in a header, or an empty string. */
  record Document(String text, String artifactType) {}

  private final Settings settings;
  private final URI url;
  private @Nullable String authorization;
  private @Nullable SSLSocketFactory sockets;

  RegistryClient(Settings settings) {
    this.settings = settings;
    url = parse(settings.required(SchemaRegistries.URL, "Set it to the registry's URL.").strip());
  }

  private static URI parse(String text) {
    try {
      if (text.startsWith(FOLDER + "//")) {
        return Path.of(new URI(text)).toUri();
      } else if (text.startsWith(FOLDER)) {
        return Path.of(text.substring(FOLDER.length())).toAbsolutePath().toUri();
      }
      URI url = new URI(text);
      if (text.matches("(?i)https?://[^,]+") && url.getRawAuthority() != null) {
        return url;
      }
    } catch (URISyntaxException | IllegalArgumentException ignored) {
      // Its message quotes the URL, which may hold a password.
    }
    throw new InvalidSetting(
        SchemaRegistries.URL + " must be one URL, such as https://registry.example.com:8081.");
  }

  /** The URL without its login, query or closing slash. */
  String location() {
    String host = Objects.toString(url.getRawAuthority(), "").replaceFirst(".*@", "");
    return url.getScheme() + "://" + host + url.getRawPath().replaceFirst("/+$", "");
  }

  String query() {
    return Objects.toString(url.getQuery(), "");
  }

  /** The document at a URL on the registry's server, or nothing if it has none there. */
  Optional<Document> get(String address) throws IOException {
    if (address.startsWith(FOLDER)) {
      return read(Path.of(URI.create(address)));
    }
    HttpURLConnection connection = open(address);
    int status = connection.getResponseCode();
    try (InputStream body =
        status < HttpURLConnection.HTTP_BAD_REQUEST
            ? connection.getInputStream()
            : connection.getErrorStream()) {
      if (status == HttpURLConnection.HTTP_OK) {
        return Optional.of(
            new Document(
                text(body),
                Objects.toString(connection.getHeaderField("X-Registry-ArtifactType"), "")));
      } else if (status == HttpURLConnection.HTTP_NOT_FOUND) {
        return Optional.empty();
      } else if (status == HttpURLConnection.HTTP_UNAUTHORIZED
          || status == HttpURLConnection.HTTP_FORBIDDEN) {
        // The next attempt reads the secret again, in case it was rotated.
        authorization = null;
        throw new IOException("it refused the login with status " + status);
      }
      throw new IOException("it answered with status " + status);
    }
  }

  private Optional<Document> read(Path file) throws IOException {
    Path folder = Path.of(url).normalize();
    if (!Files.isDirectory(folder)) {
      throw new IOException("there is no such folder");
    } else if (!file.normalize().startsWith(folder) || !Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream content = Files.newInputStream(file)) {
      return Optional.of(new Document(text(content), ""));
    }
  }

  private static String text(InputStream body) throws IOException {
    byte[] bytes = body.readNBytes(MOST_BYTES + 1);
    if (bytes.length > MOST_BYTES) {
      throw new IOException("its answer is longer than %d MB".formatted(MOST_BYTES >> 20));
    }
    return new String(bytes, UTF_8);
  }

  private HttpURLConnection open(String address) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) URI.create(address).toURL().openConnection();
    connection.setConnectTimeout(CONNECT_MILLIS);
    connection.setReadTimeout(READ_MILLIS);
    // A redirect could take the login to another server.
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json, */*");
    if (authorization == null) {
      authorization =
          settings
              .optional(SchemaRegistries.SECRET)
              .map(id -> authorization(new Secrets(settings).read(id).strip()))
              .orElseGet(() -> url.getUserInfo() == null ? "" : basic(url.getUserInfo()));
    }
    if (!authorization.isEmpty()) {
      connection.setRequestProperty("Authorization", authorization);
    }
    if (connection instanceof HttpsURLConnection tls) {
      if (sockets == null) {
        sockets =
            new SettingFiles(settings)
                .caBundle()
                .map(RegistryClient::trusting)
                .orElseGet(tls::getSSLSocketFactory);
      }
      tls.setSSLSocketFactory(sockets);
    }
    return connection;
  }

  private static String authorization(String secret) {
    if (!secret.startsWith("{") && secret.contains(":")) {
      return basic(secret);
    }
    try {
      Fields login = JsonValues.parse(secret) instanceof Fields object ? object : new Fields();
      if (!login.text("username").isEmpty()) {
        return basic(login.text("username") + ":" + login.text("password"));
      } else if (login.text("token").matches("\\p{Graph}+")) {
        return "Bearer " + login.text("token");
      }
    } catch (InvalidValue ignored) {
      // The advice below fits broken JSON too.
    }
    throw new InvalidSetting(
        SchemaRegistries.SECRET
            + " must name a secret that holds JSON with a username and a password, JSON with a token, or a key and its secret joined by a colon.");
  }

  private static String basic(String userAndPassword) {
    return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  private static SSLSocketFactory trusting(byte[] bundle) {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority : Trust.publicRootsAnd(bundle).authorities()) {
        store.setCertificateEntry("authority" + store.size(), authority);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot read the trusted certificates", e);
    }
  }
}
