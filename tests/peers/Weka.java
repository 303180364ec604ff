import java.io.FileReader;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/** Arguments: "CLASSIFIER OPTIONS", then pairs of training and test files. Prints probabilities. */
public class Weka {
    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i < arguments.length; i += 2) {
            String[] options = Utils.splitOptions(arguments[0]);
            String name = options[0];
            options[0] = "";
            Classifier classifier = Classifier.forName(name, options);
            classifier.buildClassifier(read(arguments[i]));
            Instances test = read(arguments[i + 1]);
            for (int row = 0; row < test.numInstances(); row++) {
                for (double probability : classifier.distributionForInstance(test.instance(row))) {
                    System.out.println(probability);
                }
            }
        }
    }

    static Instances read(String path) throws Exception {
        Instances rows = new Instances(new FileReader(path));
        rows.deleteStringAttributes();
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
