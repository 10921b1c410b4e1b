package io.tailrace.sql;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.apache.commons.io.function.IORunnable;

/** Stands before a test server on loopback, and drops what passes without closing anything. */
final class SilentProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final String url;
  private final URI server;
  private volatile Predicate<String> trigger = sent -> false;
  private volatile boolean cuts;
  private volatile boolean silent;

  SilentProxy(String url) throws IOException {
    this.url = url;
    server = URI.create(url.substring("jdbc:".length()));
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket target = new Socket(server.getHost(), server.getPort());
            sockets.addAll(List.of(client, target));
            inBackground(() -> forward(client, target, true));
            inBackground(() -> forward(target, client, false));
          }
        });
  }

  /** A URL through the proxy, without TLS so that it can read the statements. */
  String url() {
    return urlWithTls() + (url.contains("postgres") ? "&sslmode=disable" : "&sslMode=DISABLED");
  }

  String urlWithTls() {
    return url.replace(server.getAuthority(), "127.0.0.1:" + listener.getLocalPort());
  }

  void goSilent() {
    silent = true;
  }

  void goSilentAt(String text) {
    trigger = sent -> sent.toUpperCase(Locale.ROOT).contains(text.toUpperCase(Locale.ROOT));
  }

  /** Closes the one connection that first sends this. */
  void cutAt(String text) {
    cuts = true;
    goSilentAt(text);
  }

  boolean hasCut() {
    return !cuts;
  }

  private void forward(Socket from, Socket to, boolean fromClient) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
      if (fromClient && trigger.test(new String(buffer, 0, count, StandardCharsets.ISO_8859_1))) {
        if (cuts) {
          trigger = sent -> false;
          cuts = false;
          from.close();
          break;
        }
        silent = true;
      }
      if (silent) {
        return;
      }
      to.getOutputStream().write(buffer, 0, count);
    }
    if (!silent) {
      to.close();
    }
  }

  private static void inBackground(IORunnable work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // The test is over, or one side has left.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
