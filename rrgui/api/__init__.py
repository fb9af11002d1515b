"""The functions behind `import rrgui`, which the command line calls too."""
