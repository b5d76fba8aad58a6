import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;

/** An agent loaded before a student's program. Notes where the main thread is when asked, and what printed what. */
public final class PrecedentProbe extends java.lang.Thread {
    private final java.lang.Thread main = currentThread();
    private final File folder;

    private PrecedentProbe(File folder) {
        this.folder = folder;
        setDaemon(true);
    }

    public static void premain(java.lang.String wants) throws IOException {
        File folder = new File(java.lang.System.getProperty("precedent.probe"));
        new PrecedentProbe(folder).start();
        if ("writes".equals(wants)) {
            Output output = new Output(new File(folder, "notes-java.json"));
            java.lang.System.setOut(new PrintStream(output, true, "UTF-8"));
            Runtime.getRuntime().addShutdownHook(new java.lang.Thread(output));
        }
    }

    /** Standard output, which notes the line that writes at each place. Running it publishes the notes. */
    private static final class Output extends FileOutputStream implements Runnable {
        private static final int MOST_CHARACTERS = 1_000_000;
        private final StringBuilder writes = new StringBuilder();
        private final File notes;
        private int line;
        private int column;

        Output(File notes) {
            super(FileDescriptor.out);
            this.notes = notes;
        }

        @Override
        public synchronized void write(byte[] bytes, int start, int length) throws IOException {
            if (writes.length() < MOST_CHARACTERS) {
                noteWriter();
            }
            for (int at = start; at < start + length; at++) {
                if (bytes[at] == '\n') {
                    line++;
                    column = 0;
                } else if ((bytes[at] & 0xc0) != 0x80) {
                    column++;
                }
            }
            super.write(bytes, start, length);
        }

        private void noteWriter() {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                java.lang.String name = frame.getClassName();
                if (!name.startsWith("java.") && !name.startsWith("sun.") && !name.startsWith("PrecedentProbe")) {
                    writes.append(writes.length() == 0 ? "" : ",").append("{\"line\":").append(line);
                    writes.append(",\"column\":").append(column).append(",\"at\":{\"file\":\"");
                    writes.append(name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/'));
                    writes.append(frame.getFileName()).append("\",\"line\":");
                    writes.append(java.lang.Math.max(frame.getLineNumber(), 0)).append("}}");
                    return;
                }
            }
        }

        @Override
        public synchronized void run() {
            try (PrintWriter out = new PrintWriter(notes, "UTF-8")) {
                out.append("{\"writes\":[").append(writes).append("]}");
            } catch (IOException full) {
                // A wrong output is reported without a line.
            }
        }
    }

    @Override
    public void run() {
        File part = new File(folder, "stack.part");
        try {
            while (!new File(folder, "where").exists()) {
                sleep(50);
            }
            try (PrintWriter out = new PrintWriter(part, "UTF-8")) {
                for (StackTraceElement frame : main.getStackTrace()) {
                    out.println(frame.getLineNumber() + "\t" + frame.getClassName() + "." + frame.getMethodName()
                            + "\t" + frame.getFileName());
                }
            }
            part.renameTo(new File(folder, "stack"));
        } catch (IOException | InterruptedException stopped) {
            // The program is reported without a line.
        }
    }
}
