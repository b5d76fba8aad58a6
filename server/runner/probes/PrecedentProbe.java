import java.io.File;
import java.io.PrintWriter;

/** An agent loaded before a student's program. Notes where the main thread is when asked. */
public final class PrecedentProbe extends java.lang.Thread {
    private final java.lang.Thread main = currentThread();
    private final File folder;

    private PrecedentProbe(File folder) {
        this.folder = folder;
        setDaemon(true);
    }

    public static void premain(java.lang.String unused) {
        new PrecedentProbe(new File(java.lang.System.getProperty("precedent.probe"))).start();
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
        } catch (java.io.IOException | InterruptedException stopped) {
            // The program is reported without a line.
        }
    }
}
