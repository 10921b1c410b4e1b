package io.tailrace.sql.dialect;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The inside of a socket that leads to a {@link NullServer} in memory, whatever its address. */
final class NullSocket extends SocketImpl {
  /** A driver's caller acts otherwise while it waits for a server, so this one takes a moment. */
  private static final long ANSWER_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

  private static final int BUFFER_BYTES = 1 << 16;

  private final NullServer server;
  private final ByteArrayOutputStream requests = new ByteArrayOutputStream();
  private InputStream answers = InputStream.nullInputStream();

  NullSocket(NullServer server) {
    this.server = server;
  }

  @Override
  protected void connect(SocketAddress address, int timeout) throws IOException {
    ByteArrayOutputStream greeting = new ByteArrayOutputStream();
    server.greet(greeting);
    answers = new ByteArrayInputStream(greeting.toByteArray());
  }

  @Override
  protected OutputStream getOutputStream() {
    return requests;
  }

  @Override
  protected InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return answers().read();
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return answers().read(bytes, offset, length);
      }
    };
  }

  /** A driver that waits for an answer has sent only whole messages. */
  private InputStream answers() throws IOException {
    if (answers.available() == 0) {
      ByteBuffer sent = ByteBuffer.wrap(requests.toByteArray());
      requests.reset();
      ByteArrayOutputStream written = new ByteArrayOutputStream();
      while (sent.hasRemaining()) {
        server.serve(sent, written);
      }
      answers = new ByteArrayInputStream(written.toByteArray());
      LockSupport.parkNanos(ANSWER_NANOS);
    }
    return answers;
  }

  @Override
  protected int available() throws IOException {
    return answers.available();
  }

  @Override
  public Object getOption(int option) {
    return option == SO_SNDBUF ? BUFFER_BYTES : 0;
  }

  @Override
  public void setOption(int option, Object value) {}

  @Override
  protected void create(boolean stream) {}

  @Override
  protected void shutdownInput() {}

  @Override
  protected void close() {}

  // No driver calls the rest.

  @Override
  protected void connect(String host, int port) {}

  @Override
  protected void connect(InetAddress address, int port) {}

  @Override
  protected void bind(InetAddress host, int port) {}

  @Override
  protected void listen(int backlog) {}

  @Override
  protected void accept(SocketImpl socket) {}

  @Override
  protected void sendUrgentData(int data) {}
}
