// Puts a native frame under a blocking call. See RuleEngine.java.
#include <jni.h>

JNIEXPORT void JNICALL Java_example_quotes_RuleEngine_evaluate(JNIEnv* env, jclass engine) {
  jmethodID callback = (*env)->GetStaticMethodID(env, engine, "resolveFact", "()V");
  if (callback != NULL) (*env)->CallStaticVoidMethod(env, engine, callback);
}
